"""The posterior and the evidence, against a Gaussian process with a linear kernel."""

from collections.abc import Iterator

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, DotProduct, WhiteKernel

from numeric.lessons.comparing import Check, Formulas, compare, solving
from numeric.lessons.references import arbitrary, augmented, diabetes, six_points

PROCESS = "GaussianProcessRegressor"


def checks(derived: Formulas) -> Iterator[Check]:
    for name, points, sigma, tau in (
        ("six points", six_points(), 1.5, 2.0),
        ("diabetes", diabetes().standardised(), 50.0, 30.0),
    ):
        X, y = points.design, points.y
        at, size = {"X": X, "y": y, "sigma": sigma, "tau": tau}, X.shape[1]
        kernel = ConstantKernel(tau**2) * DotProduct(0) + WhiteKernel(sigma**2)
        with np.errstate(divide="ignore"):  # it takes the logarithm of the kernel's constant term, which is 0
            process = GaussianProcessRegressor(kernel, alpha=0, optimizer=None).fit(X, y)
        limit = solving(kernel(X))

        # The prediction at a unit vector is one weight, plus noise.
        mean, covariance = process.predict(np.eye(size), return_cov=True)
        ridge = augmented(X, y, sigma**2 / tau**2)
        yield compare("mean", derived.mean(**at), PROCESS, mean, name, limit)
        yield compare("mean", derived.mean(**at), "ridge by QR", ridge, name, limit)
        covariance -= sigma**2 * np.eye(size)
        yield compare("covariance", derived.covariance(**at), PROCESS, covariance, name, limit, scale=tau**2)
        x = arbitrary(size)
        [centre], [spread] = process.predict([x], return_std=True)
        ours = [derived.predictive_mean(**at, x=x), derived.predictive_variance(**at, x=x) ** 0.5]
        yield compare("predictive law", ours, PROCESS, [centre, spread], name, limit)
        evidence = process.log_marginal_likelihood_value_
        yield compare("log-evidence", derived.log_evidence(**at), PROCESS, evidence, name, limit)

"""The one table of what letters usually mean. A declaration or a definition always outranks it."""

from derive.tex.vocabulary import words

# What a letter usually is.
INDICES = words("i j k l m n t ell")
PLAIN_INDICES = words("i j k")  # these are nothing else
ITERATIONS = words("t k")
COUNTS = ("n", "N", "m", "M", "K")  # in order of likelihood
SAMPLE_SIZES = words("n N")
DIMENSIONS = words("p d D k")
LAST_LAYER = words("L")
MATRICES = words("A B C D H P Q U V W Sigma Lambda Phi Omega")
OTHER_MATRICES = words("X Y Z S R G M")  # only beside a declared one
DETERMINED = words("A B S V Sigma Lambda Omega")  # between bars, these are matrices
DATA = ("X", "y", "t")  # their rows are the observations
RESPONSES = words("Y")  # in a norm, the vector of the yᵢ
POINTS = words("x")  # x_i is a row of X
WEIGHTS = ("w", "W", "theta", "beta", "psi")  # E(w) is an error function, not a mean
UNKNOWNS = (*WEIGHTS, "mu", "x", "z")  # what a loss or a density is most likely a function of
VARIABLES = words("x y z X Y Z U V W")  # these vary in a differential
ARGUMENTS = words("x y z t u v")  # what a plain function is written in
PARAMETERS = words("theta mu beta")  # 𝔼_θ names the law
LAW_PARAMETERS = words("theta phi varphi psi w")
COEFFICIENTS = words("alpha lambda eta gamma c t")
MEANS = words("mu m")  # μ_y is that of y
DEVIATIONS = words("sigma s S tau")  # not negative, so that σ² = … defines σ
NORM_ORDERS = words("p q r")
FUNCTIONS = words("f g h p q D F G H J L P Q R phi varphi psi Phi ell")
ORDERS = words("Theta Omega")  # before a bracket, these are no factors
COMPOSED = words("f g h phi varphi psi")  # (fg)′(x) is a call
GROWING = words("n N m M k K d D T")  # in O(·), these tend to ∞
SHRINKING = words("h epsilon varepsilon delta eta")  # and these to 0
DIRAC = "delta"
PREDICTIONS = words("y")  # y(x) is a function, even beside a number y
PROBABILITIES = ("P", "Pr", "Prob")
DENSITIES = ("p", "q", "Q", *PROBABILITIES)  # told apart by the letters of their arguments: p(x) is not p(y)
OTHER_DENSITIES = ("f", "pi", "g", "r", "F")  # only with a bar, after ∼, or as in f_X(x)
MODELS = ("p", "f", "pi", *PROBABILITIES)  # all name one law; any other letter names a law of its own
EVENTS = words("A B C D E F")
CLASSES = words("C M H c m omega")  # exactly one of the C_k holds
SAMPLE_SPACES = ("Omega", "S")
RATES, SCALES = words("lambda b r"), words("theta s")
FREEDOMS, PRECISIONS = words("nu n"), words("lambda Lambda")
LIKELIHOODS = words("L")
RANDOM = words("X Y Z U V W x y z u e epsilon varepsilon xi eta")
RANDOM_SCALARS = words("X Y Z")
CONSTANTS = words("a b c k alpha lambda mu")
NOISE = words("epsilon varepsilon")
ACRONYMS = words("TP FP TN FN TPR FPR TNR FNR SE SD SS MS MSR MSB MSW SSB SSW CI IQR AIC BIC CV EPE VIF DF")
ACRONYMS |= words("PPV NPV FDR AUC ROC ACC")
RAISED_LABELS = {"pi": words("V Q A v q"), **dict.fromkeys("QKVO", words("W"))}  # V^π and W^Q are no powers
LAYERS, LAYERED = words("l ell"), words("a b h u w z delta H W Z")

# Letters with a meaning of their own.
IDENTITY = words("I Id")
EULER = "e"
PI = "pi"
IMAGINARY = "i"
KRONECKER = "delta"
INCREMENT = "Delta"
SIGMOID = "sigma"
EXPECTATION = "E"
VARIANCE = "V"
NORMAL = words("N Normal normal MVN Gaussian Norm")
HYPOTHESIS = "H"  # before a colon
DATA_SET = "D"
DISTRIBUTION = "F"
ENTROPIES = words("H h")
INFORMATION = "I"
DIVERGENCES = words("KL DKL KLD")
LANDAU = {"O": False, "o": True}  # whether the term is negligible, and not only bounded
SOME_CONSTANT = words("C")
TRANSPOSES = words("t H")  # as superscripts of an array
SPECIAL_FUNCTIONS = {"Gamma": "gamma", "Phi": "normal_cdf", "psi": "digamma"}  # of one scalar
BETA_FUNCTIONS = words("B Beta")  # of two scalars
SPECTRAL_RADIUS = "rho"  # of a matrix
NORMAL_CDF = "Phi"
NORMAL_PDF = words("phi varphi")  # only beside Φ
SPECTRA = {
    "lambda": ("eigenvalues", "eigenvalue_max", "eigenvalue_min"),
    "sigma": ("singular_values", "singular_max", "singular_min"),
}
ITERATES = words("old new")  # labels that tell the steps of an iteration apart
LOSSES = words("L J E ell l Q R S C F f")
TIME = "t"  # a dot is a derivative by it
SUMS = {"Sigma": "sum", "Pi": "prod"}  # before a term with an index, unless they are matrices
TELLING_LABELS = words("min max trace MLE ML MAP OLS LS GLS WLS")  # subscripts that say how a value is computed
TELLING_SCALARS = words("Delta Sigma Pi C K")  # a Laplacian, a sum, a product, or some constant
TELLING_ARRAYS = words("E O J iota p q pi")  # an identity, zeros, ones or probabilities
MOMENTS = words("mu sigma Sigma")
STATISTICS = {"D": "var", "sigma": "sd", "rho": "corr"}  # of X, Y or Z
CONSTANT_CAPITALS = words("A B C D K L M N")  # any other scalar capital under 𝔼 is random
EXAMPLES = words("x y X Y")  # a data set's, with or without their indices
BRACKETED = words("E V P I H L D F J R U N")  # E[i] is no entry of an array
MAHALANOBIS = words("Sigma")  # as the subscript of a norm, it may stand for its inverse
POSITIVE = words("sigma lambda eta tau")  # a claim that fails only through their signs is doubtful
PARTITIONED = words("Sigma Lambda")  # Σ₁₂ is a block

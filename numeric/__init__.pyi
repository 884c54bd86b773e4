from .checking import check as check
from .compiler import lambdify as lambdify
from .fitting import fit as fit
from .lessons import verify as verify
from .solves import least_squares as least_squares
from .widgets import explore as explore

from . import style as style
from .catalogue import FIGURES as FIGURES
from .catalogue import Illustration as Illustration
from .catalogue import figure as figure
from .catalogue import figures_of as figures_of

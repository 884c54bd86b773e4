from .functions import lambdify as lambdify
from .source import numpy_source as numpy_source

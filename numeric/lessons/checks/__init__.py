"""The numeric checks of the lessons, one module each. Every named result is compared with something."""

from .handouts.making import handout as handout

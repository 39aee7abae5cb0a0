"""The catalogue of data sets, and the small tables that ship with the package."""

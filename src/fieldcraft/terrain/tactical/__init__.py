"""The tactical map: baking the tables of `core/tactics/`, and the public class that reads them."""

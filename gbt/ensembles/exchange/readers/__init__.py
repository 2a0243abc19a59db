"""Each library's models as a TreeModel. No module here imports the library that it reads."""

"""One module or package for each thing that a person does. The commands and the API call these."""

"""Files, column roles and printed text, turned into one typed record: the findings."""

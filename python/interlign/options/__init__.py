"""The options of each public function, which also make its command. No module here needs NumPy."""

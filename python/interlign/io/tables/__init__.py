"""Files of rows: TSV, CSV and Parquet, and the pairs, beads and links that are kept in them."""

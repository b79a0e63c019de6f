"""Data beyond memory: DuckDB or Spark reduces it to a table of counts."""

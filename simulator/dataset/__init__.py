"""Datasets: folders of Parquet shards with a manifest."""

"""Testing dealt hands against the odds of a perfect shuffle."""

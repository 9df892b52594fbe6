"""The words and the chart for each table of each study."""

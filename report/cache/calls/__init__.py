"""`@report.cached`: single calls of the user's functions, kept between runs."""

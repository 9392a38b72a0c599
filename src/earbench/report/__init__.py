"""The report: one HTML file, with its figures as PDF and its tables as CSV.

`write.py` has the frame: the result in plain words, data quality and the Methods paragraph. Each
model kind adds a module of its own name here, with two functions. Both get the kind's own `fit`.

`contents(fit)` yields the model's sections in order: `Heading`, `Plot` and `Listing` from
`parts.py`, and plain strings as paragraphs. The frame shows `fit.summary()` itself, but not
`fit.tables()`. Make each figure with `style.panels` inside the generator, so that it gets the
shared style and is freed before the next. All text stays text, so write Δ and s² in Unicode, never
as markup or mathtext. The frame numbers figures and tables, and marks simulated data in each, with
the figure's `suptitle`.

`methods(fit)` returns a list of sentences that describe the analysis, for the Methods.
"""

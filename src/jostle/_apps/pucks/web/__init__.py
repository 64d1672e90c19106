"""Soccer Pucks in the browser. The match runs here, and the page only draws it."""

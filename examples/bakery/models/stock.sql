select shop, loaf, on_shelf
from till.counts

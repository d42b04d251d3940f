select loaf, price, set_at
from till.prices

select loaf, price
from price_history
where is_current

select shop, loaf, loaves, paid, sold_at
from till.sales
where not voided

select sale_id, shop, loaf, loaves, voided, sold_at
from till.sales
where @incremental_filter

select id as product_id, title, category, cast(price_cents * 0.01 as decimal(10, 2)) as price
from raw.products

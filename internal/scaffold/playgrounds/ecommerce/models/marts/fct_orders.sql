select order_id, customer_id, placed_at, sum(quantity) as items, sum(revenue) as revenue
from sold_lines
group by order_id, customer_id, placed_at

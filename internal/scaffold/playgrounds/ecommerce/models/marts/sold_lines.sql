select l.order_id, o.customer_id, o.placed_at, l.product_id, l.quantity, l.quantity * p.price as revenue
from stg_order_lines as l
join stg_orders as o on o.order_id = l.order_id
join stg_products as p on p.product_id = l.product_id
where not o.is_refunded

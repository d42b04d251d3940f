select id as order_id, customer_id, state = 'refunded' as is_refunded, placed_at
from raw.orders

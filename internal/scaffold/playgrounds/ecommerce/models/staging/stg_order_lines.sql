select order_id, product_id, quantity
from raw.order_lines

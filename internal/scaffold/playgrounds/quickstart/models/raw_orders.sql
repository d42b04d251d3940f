select order_id, customer_id, tea, amount, status, order_date
from raw.orders

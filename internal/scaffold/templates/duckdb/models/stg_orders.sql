select
    order_id,
    customer_id,
    ordered_on,
    lower(status) as status,
    quantity * unit_price as amount
from raw.orders
where lower(status) <> 'cancelled'

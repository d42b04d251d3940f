select
    customer_id,
    total_revenue,
    order_count,
    round(total_revenue / order_count, 2) as average_order,
    rank() over (order by total_revenue desc) as revenue_rank
from customer_orders
order by revenue_rank

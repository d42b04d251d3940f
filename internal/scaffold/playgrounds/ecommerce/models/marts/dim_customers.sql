select
    c.customer_id,
    c.email,
    c.country,
    count(o.order_id) as orders,
    coalesce(sum(o.revenue), 0) as lifetime_revenue,
    max(o.placed_at) as last_order_at
from stg_customers as c
left join fct_orders as o on o.customer_id = c.customer_id
group by c.customer_id, c.email, c.country

with sailings as (
    select
        s.sailing_id,
        s.sails_on,
        r.route_name,
        v.vessel_name,
        v.capacity,
        coalesce(sales.seats_sold, 0) as seats_sold,
        coalesce(sales.islander_seats, 0) as islander_seats,
        coalesce(sales.revenue, 0) as revenue,
        case
            when s.is_cancelled then 'cancelled'
            when s.delay_minutes > 10 then 'late'
            else 'on time'
        end as outcome
    from stg_sailings as s
    join stg_routes as r on r.route_id = s.route_id
    join stg_vessels as v on v.vessel_id = s.vessel_id
    left join int_sailing_sales as sales on sales.sailing_id = s.sailing_id
)

select
    sailings.*,
    cast(100.0 * seats_sold / nullif(capacity, 0) as decimal(5, 1)) as percent_full
from sailings

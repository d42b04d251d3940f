with totals as (
    select
        passenger_id,
        count(*) as trips,
        sum(fare) as spent,
        max(sails_on) as last_trip_on
    from int_passenger_trips
    group by passenger_id
),

first_trips as (
    select t.passenger_id, r.route_name
    from int_passenger_trips as t
    join stg_routes as r on r.route_id = t.route_id
    where t.trip_number = 1
)

select
    p.passenger_id,
    p.full_name,
    p.email,
    p.is_islander,
    coalesce(totals.trips, 0) as trips,
    coalesce(totals.spent, 0) as spent,
    first_trips.route_name as first_route,
    totals.last_trip_on,
    rank() over (order by coalesce(totals.spent, 0) desc) as spending_rank
from stg_passengers as p
left join totals on totals.passenger_id = p.passenger_id
left join first_trips on first_trips.passenger_id = p.passenger_id

with dated as (
    select
        route_name,
        extract(year from sails_on) as sailing_year,
        extract(month from sails_on) as sailing_month,
        outcome,
        revenue
    from fct_sailings
),

monthly as (
    select
        route_name,
        sailing_year,
        sailing_month,
        count(*) as sailings,
        sum(case when outcome = 'on time' then 1 else 0 end) as sailings_on_time,
        sum(revenue) as revenue
    from dated
    group by route_name, sailing_year, sailing_month
)

select
    route_name,
    sailing_year,
    sailing_month,
    sailings,
    sailings_on_time,
    revenue,
    revenue - lag(revenue) over (
        partition by route_name
        order by sailing_year, sailing_month
    ) as revenue_change,
    sum(revenue) over (
        partition by route_name, sailing_year
        order by sailing_month
        rows between unbounded preceding and current row
    ) as revenue_year_to_date
from monthly

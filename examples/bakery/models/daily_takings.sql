select cast(sold_at as date) as sold_on, sum(paid) as takings
from paid_sales
where sold_at >= @start_date and sold_at < @end_date
group by sold_on

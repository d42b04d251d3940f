select cast(sold_at as date) as sold_on, loaf, sum(loaves) as loaves
from paid_sales
where sold_at >= @start_date and sold_at < @end_date
group by sold_on, loaf

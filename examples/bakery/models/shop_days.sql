select cast(sold_at as date) as sold_on, shop, sum(loaves) as loaves
from paid_sales
group by sold_on, shop

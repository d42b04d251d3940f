select shops.town, sum(shop_days.loaves) as loaves
from shop_days
join seeds.shops as shops on shops.shop = shop_days.shop
group by shops.town

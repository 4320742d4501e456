-- A well-behaved tenant: the price of an order in cents, with a tenth off for ten or more of a kind.
local cents = {tea = 350, coffee = 480, cocoa = 410}

return function(order)
  local total = 0
  for _, item in ipairs(order.items) do
    local price = (cents[item.sku] or error("we sell no " .. tostring(item.sku))) * item.count
    total = total + (item.count >= 10 and price * 9 // 10 or price)
  end
  return {total = total}
end

-- An order waits for its payment, and is shipped a while later.
local order = ...

local total = 0
for _, item in ipairs(order.items) do
  total = total + item.price * item.count
end

local paid = 0
while paid < total do
  paid = paid + wait("payment").amount
end

sleep(order.delay or 2)
return {shipped = #order.items, change = paid - total}

-- An order's workflow, which the benchmark saves while it waits for the payment.
local order = ...
local history = {}

local function note(step, detail)
  history[#history + 1] = {step = step, detail = detail, number = #history + 1}
end

local function retry(times, step, ...)
  for attempt = 1, times do
    local ok, result = pcall(request, step, ...)
    note(step, ok and "done" or ("attempt %d: %s"):format(attempt, result))
    if ok then return result end
    request("sleep", 2 ^ attempt)
  end
  error(step .. " has failed " .. times .. " times")
end

local function total()
  local sum = 0
  for _, item in ipairs(order.items) do sum = sum + item.price * item.count end
  return sum
end

local reservations <close> = setmetatable({}, {__close = function(held, failure)
  for _, id in ipairs(failure and held or {}) do retry(3, "release", id) end
end})
for i, item in ipairs(order.items) do reservations[i] = retry(3, "reserve", item.sku, item.count) end
local receipt = retry(5, "charge", order.customer, total())
retry(3, "ship", order.id, receipt)
return #history

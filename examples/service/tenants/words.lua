-- A well-behaved tenant: how often each word occurs. Every request starts from these empty counts.
local counts = {}

return function(request)
  for word in request.text:lower():gmatch("%w+") do
    counts[word] = (counts[word] or 0) + 1
  end
  return counts
end

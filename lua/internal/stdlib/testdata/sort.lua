-- An order that is decided as late as possible drives any quicksort to its worst case.
local n, comparisons, decided, candidate = 3000, 0, 0, nil
local list, rank = {}, {}
for i = 1, n do list[i] = i end
table.sort(list, function(a, b)
  comparisons = comparisons + 1
  if not rank[a] and not rank[b] then
    decided = decided + 1
    rank[a == candidate and a or b] = decided
  end
  candidate = not rank[a] and a or not rank[b] and b or candidate
  return (rank[a] or n) < (rank[b] or n)
end)
assert(comparisons < 5 * n * math.log(n, 2), comparisons)
for i = 2, n do assert((rank[list[i - 1]] or n) <= (rank[list[i]] or n)) end

-- An error loses no element.
fails("invalid order function", table.sort, list, function() return true end)
table.sort(list)
for i = 1, n do same(list[i], i) end

-- The order function may replace the list's storage.
table.sort(list, function(a, b)
  list[#list + 1] = 0
  return a > b
end)
for i = 1, n do same(list[i], n + 1 - i) end

-- xorshift64, in which every intermediate value needs all 64 bits.
local x = 88172645463325252
for _ = 1, 20000000 do
  x = x ~ (x << 13)
  x = x ~ (x >> 7)
  x = x ~ (x << 17)
end
print(x)

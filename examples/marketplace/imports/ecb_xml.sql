select quote.*
from input, xmltable('//*[@currency]' passing xmlparse(document text)
                     columns day text path '../@time', currency text path '@currency', rate text path '@rate') quote

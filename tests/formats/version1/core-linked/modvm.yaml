link:
  - erm:v1=qsp:gold
  - erm:v1=wolf:V0
  - erm:v1=cob:gold
  - erm:Haggle=qsp:haggle

# Each line of keys is one ally's move: pick it, pick a place, pick a command, pick a target.
scripts: .
tests:
  - name: a forest costs two points of movement
    steps:
      - keys: confirm,wait*5
    expect:
      values: {wolf:V1: 2, "wolf:cdb[reach:3:3]": 3, "wolf:cdb[reach:2:4]": 0, "wolf:cdb[reach:3:7]": -1}

  - name: cancelling a command undoes the move
    steps:
      - keys: confirm,right*2,confirm,cancel,wait*5
    expect:
      values: {wolf:V1: 2, wolf:Ev0.x: 2, wolf:hero.x: 2}

  - name: a skill needs a target in range
    steps:
      - keys: confirm,confirm,confirm,right,confirm,wait*5
    expect:
      values: {wolf:V1: 4, "wolf:cdb[units:0:acted]": 0}

  - name: victory
    steps:
      - keys: confirm,right*2,up,confirm,up*2,confirm
      - keys: left*2,down*3,confirm,right*3,up*2,confirm,up*2,confirm
      - keys: left*4,up,confirm,right*2,confirm,up*2,confirm
      - keys: left*2,down*4,confirm,right*3,up,confirm,up*2,confirm
      - keys: confirm,down,confirm,confirm,down,confirm
      - keys: right,up,confirm,right,confirm,confirm,down,confirm
      - keys: left*3,up*2,confirm,right*2,confirm,confirm,right,down*2,confirm
      - keys: left*2,down,confirm,right*3,confirm,confirm,right*2,confirm
      - keys: confirm,right*3,down,confirm,down,confirm,right,down,confirm
      - keys: left*2,up*2,confirm,right,up*2,confirm,confirm,down,confirm
      - keys: left*2,confirm,left,up,confirm,confirm,right,down*2,confirm
      - keys: confirm,left*2,up*2,confirm,confirm,up,confirm
      - keys: right*2,confirm,confirm,confirm,right,confirm
      - keys: confirm,right*2,confirm,down,confirm,right,up,confirm
      - keys: left,confirm,confirm,confirm,right,confirm
      - keys: confirm,right,confirm,confirm,up,confirm
      - keys: wait*5
    expect:
      contains: Victory in 6 turns!
      values: {wolf:V2: 1, wolf:Ev9.x: 0, wolf:Ev9.y: 0}

  - name: defeat comes to those who only wait
    steps:
      - keys: confirm,confirm,up*2,confirm
      - keys: down*2,confirm,confirm,up*2,confirm
      - keys: left,up*3,confirm,confirm,up*2,confirm
      - keys: down*4,confirm,confirm,up*2,confirm
      - keys: confirm,confirm,up*2,confirm
      - keys: down*2,confirm,confirm,up*2,confirm
      - keys: left,up*3,confirm,confirm,up*2,confirm
      - keys: down*4,confirm,confirm,up*2,confirm
      - keys: confirm,confirm,up*2,confirm
      - keys: down*2,confirm,confirm,up*2,confirm
      - keys: left,up*3,confirm,confirm,up*2,confirm
      - keys: down*4,confirm,confirm,up*2,confirm
      - keys: confirm,confirm,up*2,confirm
      - keys: down*2,confirm,confirm,up*2,confirm
      - keys: left,down,confirm,confirm,up*2,confirm
      - keys: confirm,confirm,up*2,confirm
      - keys: wait*900
    expect:
      contains: Defeat.
      values: {wolf:V2: 2, "wolf:cdb[units:0:HP]": 0}

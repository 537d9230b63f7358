# The shop before each conversation.
refunded: {}
escalated: []
orders:
  A101: {item: mug, total: 12, status: delivered}
  A102: {item: monitor, total: 289, status: delivered}
  A103: {item: shoes, total: 85, status: delivered}
  A104: {item: coffee machine, total: 420, status: delivered}
  A105: {item: kettle, total: 39, status: delivered}
  A106: {item: headphones, total: 159, status: delivered}
  A107: {item: jacket, total: 100, status: delivered}
  A108: {item: desk lamp, total: 101, status: delivered}
  A109: {item: books, total: 46, status: delivered}
  A110: {item: tent, total: 240, status: delivered}
  A111: {item: backpack, total: 64, status: delivered}
  A112: {item: office chair, total: 315, status: delivered}
  A113: {item: camera, total: 780, status: delivered}
  A114: {item: blender, total: 129, status: delivered}

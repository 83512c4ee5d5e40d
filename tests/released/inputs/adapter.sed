/"name":"transfer topic"/c {"positions": [1443, 480, 1060]}
c {"unsupported": true}

// The scenario language; docs/scenario-language.md describes it.
grammar Scenario;

file : (NL | scenario | property)* EOF ;

// Wright's grammar reads what follows the keyword, up to the next declaration.
property : PROPERTY ~NL* (NL+ ~(PROPERTY | SCENARIO | NL) ~NL*)* ;

scenario : SCENARIO name NL* block ;

block : '{' (NL | ';' | message | fragment_ | reference | lifeline)* '}' ;

message : (CREATE | DESTROY)? from=end (CALL | REPLY) to=end COLON label ;

// An index belongs to the name, as in Wright's `client[1]`.
end : name BRACKETS? | '?' ;

// Whatever a diagram may write on an arrow.
label : ~(NL | ';' | '{' | '}' | CALL | REPLY | QUOTE)+ ;

fragment_
    : op=ALT operand (NL* ELSE operand)*
    | op=(PAR | SEQ) operand (NL* AND operand)*
    | op=LOOP bounds? operand
    | op=(OPT | BREAK | CRITICAL | NEG) operand
    ;

bounds : '(' min=NUMBER (',' max=(NUMBER | '*'))? ')' ;

operand : BRACKETS? NL* block ;

reference : REF name ;

lifeline : LIFELINE end (COLON name)? ;

name
    : WORD | NUMBER | STRING | SCENARIO | LIFELINE | CREATE | DESTROY | REF
    | ALT | ELSE | PAR | AND | SEQ | LOOP | OPT | BREAK | CRITICAL | NEG | PROPERTY
    ;

PROPERTY : [pP][rR][oO][pP][eE][rR][tT][yY] ;
SCENARIO : [sS][cC][eE][nN][aA][rR][iI][oO] ;
LIFELINE : [lL][iI][fF][eE][lL][iI][nN][eE] ;
CREATE : [cC][rR][eE][aA][tT][eE] ;
DESTROY : [dD][eE][sS][tT][rR][oO][yY] ;
REF : [rR][eE][fF] ;
ALT : [aA][lL][tT] ;
ELSE : [eE][lL][sS][eE] ;
PAR : [pP][aA][rR] ;
AND : [aA][nN][dD] ;
SEQ : [sS][eE][qQ] ;
LOOP : [lL][oO][oO][pP] ;
OPT : [oO][pP][tT] ;
BREAK : [bB][rR][eE][aA][kK] ;
CRITICAL : [cC][rR][iI][tT][iI][cC][aA][lL] ;
NEG : [nN][eE][gG] ;

OPEN : '{' ;
CLOSE : '}' ;
CALL : '->' '>'? | '\u2192' ;
REPLY : '-->' '>'? ;
COLON : ':' | '\uFF1A' ;
NUMBER : [0-9]+ ;
WORD : LETTER+ ('-' LETTER+)* ;
STRING : '"' (~["\\\r\n] | '\\' ~[\r\n])* '"' ;
QUOTE : '"' | '/*' ;
BRACKETS : '[' (STRING | '[' ~[[\]\r\n]* ']' | ~[[\]"\r\n])* ']' ;

NL : [\r\n]+ ;
BLANK : [ \t\f\u00A0\u2000-\u200B\u202F\u3000\uFEFF]+ -> skip ;
COMMENT : ('//' ~[\r\n]* | '/*' .*? '*/') -> skip ;
// Right after a word or a colon these start no comment, as in `http://host/*`.
GLUED : (WORD | ':') ('//' '/'* | '/*') ;
OTHER : . ;

// Names are in any script: all beyond ASCII, but for blanks and punctuation.
fragment LETTER
    : [a-zA-Z0-9_.$\u00C0-\u1FFF\u2C00-\u2FFF\u3005-\uFEFE\uFF21-\u{10FFFF}]
    ;

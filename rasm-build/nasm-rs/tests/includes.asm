%include 'here.inc'
%include 'searched.inc'

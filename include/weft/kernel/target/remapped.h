/* Sets weft_remapped_ if -ffile-prefix-map has changed the main file's name. */
#pragma GCC system_header

#if !defined(__clang__) && __GNUC__ >= 13
/* Within a directive these compilers give the real name. In quotes, no map matches it later. */
#line 1 WEFT_STRING_(__BASE_FILE__)
enum { weft_remapped_ = __builtin_strcmp(__FILE__, WEFT_STRING_(__BASE_FILE__)) != 0 };
#elif __has_include(__BASE_FILE__)
enum { weft_remapped_ = 0 };
#else
enum { weft_remapped_ = 1 }; /* or it is relative */
#endif

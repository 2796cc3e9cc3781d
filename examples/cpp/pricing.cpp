// A C++ program that lets a Ruby script set its prices. Handles release themselves, and errors become exceptions.
#include <balas.h>

#include <iostream>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

namespace {

struct RubyError : std::runtime_error {
    explicit RubyError(const balas_error &error) : std::runtime_error(error.message), class_name(error.class_name) {}
    std::string class_name;
};

void check(balas_error *error) {
    std::unique_ptr<balas_error, void (*)(balas_error *)> owned(error, balas_error_free);
    if (owned) throw RubyError(*owned);
}

struct Value {
    Value() = default;
    explicit Value(int64_t number) { check(balas_int(number, &handle)); }
    explicit Value(const std::string &text) { check(balas_string(text.data(), text.size(), &handle)); }
    Value(const Value &) = delete;
    Value &operator=(const Value &) = delete;
    ~Value() {
        if (handle) balas_error_free(balas_release(handle));
    }

    balas_value handle = 0;
};

std::string to_string(balas_value value) {
    char *text;
    size_t length;
    check(balas_to_string(value, &text, &length));
    std::unique_ptr<char, void (*)(void *)> owned(text, balas_free);
    return {text, length};
}

using Stock = std::map<std::string, int64_t>;

// Ruby calls this as stock(item). No C++ exception may leave a callback.
balas_error *stock(void *data, balas_value, const balas_value *arguments, size_t, balas_value, balas_value *result) {
    try {
        return balas_int(static_cast<Stock *>(data)->at(to_string(arguments[0])), result);
    } catch (const std::out_of_range &) {
        return balas_error_new("KeyError", "no such item");
    } catch (const std::exception &error) {
        return balas_error_new(nullptr, error.what());
    }
}

void quote(const Value &top, const std::string &item, int64_t quantity) {
    std::cout << quantity << ' ' << item << ": ";
    try {
        Value name(item), count(quantity), price;
        balas_value arguments[] = {name.handle, count.handle};
        check(balas_call(top.handle, "price", arguments, 2, &price.handle));
        int64_t cents;
        check(balas_to_int(price.handle, &cents));
        std::cout << cents << '\n';
    } catch (const RubyError &error) {
        std::cout << error.what() << " (" << error.class_name << ")\n";
    }
}

const char script[] = R"ruby(
def price(item, quantity)
  raise ArgumentError, "only #{stock(item)} left" if quantity > stock(item)
  quantity * (quantity >= 10 ? 90 : 100)
end
self
)ruby";

} // namespace

int main() {
    Stock shelves{{"tea", 12}};
    check(balas_start(nullptr, 0, 0));
    check(balas_define_function("stock", stock, &shelves, 1));
    {
        Value top;
        check(balas_eval(script, "pricing.rb", &top.handle));
        quote(top, "tea", 10);
        quote(top, "tea", 20);
        quote(top, "jam", 1);
    }
    check(balas_stop(nullptr));
}

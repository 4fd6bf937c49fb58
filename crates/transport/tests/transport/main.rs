mod methods;
mod plans;
mod real_data;
